"""The checks. They see only files and an answer, and import nothing of the jobs."""
