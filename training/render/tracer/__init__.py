"""A ray tracer for hollow tinted pyramids on a table. Its C++ runs on a processor or on an NVIDIA graphics card.

Every body is convex, or convex with a convex hollow, so a ray meets it in closed form. Plastic reflects, refracts
and absorbs as it really does. Light reaches the table in straight lines, tinted by each wall on its way, and is
worked out once as a map. That leaves little noise at four samples a pixel.
"""
