"""The running application: live tables, the app as master, guess jobs, photos, cameras and lessons. No Flask."""
