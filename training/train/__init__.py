"""The networks in PyTorch: training them, exporting them, and fitting the constants of their doubt."""
