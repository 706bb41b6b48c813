"""Following one table through a camera's frames. Time is the frames' own, so a video may be played at any speed."""
