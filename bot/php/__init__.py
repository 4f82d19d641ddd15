"""One PHP or Blade file as declarations and trees, with its class names resolved. Nothing here knows Laravel."""
