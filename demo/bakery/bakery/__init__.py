"""A bakery's price list on the web."""
