"""Do the job that plain words mean."""
