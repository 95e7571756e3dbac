"""`andon serve`."""
