"""The stages of reading a picture: find, crop, classify, decode, fit, group and doubt. `vision.network` runs them."""
