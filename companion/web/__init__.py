"""The pages and their JSON API. `app.create_app` makes the Flask app, and `server` serves it."""
