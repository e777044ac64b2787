"""One module or package a job, each with one row in `registry`."""
