"""The computer that the app runs on: its addresses, memory, disk, watchdog, and checks of the installation."""
