"""From a picture of the table to readings of its koans."""
