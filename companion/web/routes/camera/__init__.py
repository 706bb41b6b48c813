"""A table's camera and its phone, and the host's pages for listing cameras and setting them up."""
