"""Learn my set: fits the reader's last layer to one user's pieces, table and light, with NumPy alone."""
