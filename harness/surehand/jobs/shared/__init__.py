"""What several jobs need. A job never imports another job."""
