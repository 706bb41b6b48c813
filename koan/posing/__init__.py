"""Finds poses that can stand for a koan of which only the facts are known."""
