"""What every page is built from. Nothing here knows of the open study."""
