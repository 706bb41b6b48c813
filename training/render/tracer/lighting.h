// The lamps, and the light that reaches the table and other matt surfaces.

constexpr float BRIGHTEST_LAMP = 30;
constexpr int LAMP_SAMPLES = 8;

// What one picture shows.
struct Scene {
  const Body* bodies;
  int body_count;
  const Light* lights;
  int light_count;
};

// What a translucent wall lets through to the table.
DEVICE inline Vector through_wall(const Body& body, int plane, Vector way) {
  float mirrored = fifth_power(1 - fabsf(dot(body.planes[plane].normal, way)));
  return body.shadow * square(1 - body.deflected * mirrored);
}

// What share of the light along a ray gets past a body.
DEVICE inline Vector past(const Body& body, Ray ray) {
  if (misses(body, ray)) return grey(1);
  if (!body.is_hollow || !body.is_glass) return meet(body, ray).distance < FAR ? body.shadow : grey(1);
  Span span = clip(body.planes, BASE + 1, ray);
  if (span.near >= span.far || span.far <= 0) return grey(1);
  Vector light = through_wall(body, span.last == BASE ? span.first : span.last, ray.way);
  if (span.near > 0 && span.first != BASE && span.last != BASE) light = light * through_wall(body, span.first, ray.way);
  Span hollow = clip(body.hollow, 4, ray);
  return larger(hollow.near, span.near) < smaller(hollow.far, span.far) ? light : light * (1 - 0.8f * body.deflected);
}

// The light on a point of the table, which is 1 where nothing shades it.
DEVICE inline Vector illumination(Scene scene, Vector point, Random& random) {
  Vector total = grey(0);
  for (int source = 0; source < scene.light_count; source++) {
    Light light = scene.lights[source];
    // A body's shadow lies about where its centre's does, drawn out by a low lamp and blurred by a wide one.
    Vector slant = light.direction * (1 / light.direction.z);
    float blur = light.radius / light.direction.z, stretch = hypotf(1, hypotf(slant.x, slant.y) + blur);
    Vector ways[LAMP_SAMPLES], passed[LAMP_SAMPLES];
    bool is_shaded = false;
    for (int index = 0; index < scene.body_count; index++) {
      const Body& body = scene.bodies[index];
      Vector aside = body.centre - slant * body.centre.z - point;
      if (dot(aside, aside) > square(body.reach * stretch + body.centre.z * blur)) continue;
      if (!is_shaded) {  // The samples wind outwards over the lamp, each a golden angle on from the last.
        float ring = random.next(), start = random.next() * 6.2832f;
        for (int k = 0; k < LAMP_SAMPLES; k++) {
          float spread = sqrtf((k + ring) / LAMP_SAMPLES) * light.radius, turn = start + k * 2.39996f;
          ways[k] = unit(light.direction + Vector{cosf(turn), sinf(turn), 0} * spread);
          passed[k] = light.colour * (1.0f / LAMP_SAMPLES);
        }
        is_shaded = true;
      }
      for (int k = 0; k < LAMP_SAMPLES; k++) passed[k] = passed[k] * past(body, {point, ways[k]});
    }
    if (!is_shaded) total += light.colour;
    for (int k = 0; is_shaded && k < LAMP_SAMPLES; k++) total += passed[k];
  }
  return total;
}

// The room as plastic mirrors it: a blotchy glow, and the lamps.
DEVICE inline Vector room(Scene scene, Vector way) {
  Vector phase = scene.lights[1].direction * 9;
  float blotch = sinf(5 * way.x + phase.x) * sinf(4 * way.y + 3 * way.z + phase.y);
  Vector colour = scene.lights[0].colour * (1 + 0.6f * blotch);
  bool is_spot = way.z > 0.25f && sinf(9 * way.x + phase.y) * sinf(9 * way.y + phase.x) > 0.85f;
  if (is_spot) colour += grey(scene.lights[0].spots);
  for (int source = 1; source < scene.light_count; source++) {
    Light lamp = scene.lights[source];
    float within = 1.3f - 2 * (1 - dot(way, lamp.direction)) / square(lamp.radius);
    float power = smaller(BRIGHTEST_LAMP, 1 / (square(lamp.radius) * lamp.direction.z));
    if (within > 0) colour += lamp.colour * (smaller(1, within * 1.6f) * power);
  }
  return colour;
}

// The light on a matt surface. `bounce` is what comes up from the table.
DEVICE inline Vector diffuse(Scene scene, Vector bounce, Vector point, Vector normal, bool is_shaded) {
  Vector total = bounce * (0.4f * (1 - normal.z));
  for (int source = 0; source < scene.light_count; source++) {
    Light light = scene.lights[source];
    Ray ray = {point + normal * 0.02f, source ? light.direction : unit(normal + light.direction * 1.05f)};
    float facing = source ? (dot(normal, ray.way) + 0.3f * light.radius) / ray.way.z : 0.5f + 0.5f * normal.z;
    if (facing <= 0) continue;
    Vector passed = grey(0.8f);
    for (int k = 0; is_shaded && k < scene.body_count; k++) passed = passed * past(scene.bodies[k], ray);
    total += (grey(0.2f) + passed) * light.colour * smaller(facing, 1.5f);
  }
  return total;
}
