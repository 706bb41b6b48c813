"""The pages and the JSON API, by feature. A route parses the request, calls the service and renders the reply.

The app takes up the `blueprint` of every module here.
"""
