"""What Smid does for a request, whichever door it came through."""
