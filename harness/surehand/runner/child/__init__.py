"""What runs in the user's interpreter: Python 3.9 or later, and only its standard library."""
