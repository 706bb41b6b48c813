// Follows rays from the camera through the plastic.

constexpr int MOST_EVENTS = 64, MOST_BRANCHES = 6;
constexpr int NONE = -1;  // In place of a body.
// A ray goes on from this far off a surface, so that rounding cannot make it meet that again.
constexpr float CLEARANCE_MM = 0.003f;

// (3, side, side) colours over the table, centred on the origin.
struct Texture {
  const float* texels;
  int side;
  float per_mm;

  DEVICE Vector texel(int column, int row) const {
    const float* red = texels + row * side + column;
    return {red[0], red[side * side], red[2 * side * side]};
  }

  DEVICE bool covers(Vector point) const { return larger(fabsf(point.x), fabsf(point.y)) * per_mm < side / 2 - 2; }

  // Past its edges it is mirrored.
  DEVICE float place(float mm) const {
    float last = side - 1, turns = (mm * per_mm / last + 0.5f) / 2;
    return fabsf(turns - roundf(turns)) * 2 * (last - 0.01f);
  }

  DEVICE Vector at(Vector point) const {
    float u = place(point.x), v = place(point.y);
    int column = u, row = v;
    float right = u - column, down = v - row;
    return (texel(column, row) * (1 - right) + texel(column + 1, row) * right) * (1 - down) +
           (texel(column, row + 1) * (1 - right) + texel(column + 1, row + 1) * right) * down;
  }
};

struct Table {
  Texture albedo, light;
  float polish;

  DEVICE Vector at(Vector point) const { return albedo.at(point) * (light.covers(point) ? light.at(point) : grey(1)); }
};

// A ray, how much of each colour along it reaches the camera, and the body that it is in.
struct Path {
  Ray ray;
  Vector weight;
  int within;
};

// What a path has gathered, and the side branches that are put by for later.
struct Gathered {
  Vector colour;
  Path branches[MOST_BRANCHES];
  int waiting;

  // Faint branches are kept at random, and strengthened to match.
  DEVICE void put_by(Path branch, Random& random) {
    float chance = smaller(1, brightest(branch.weight) / 0.08f);
    if (waiting == MOST_BRANCHES || random.next() >= chance) return;
    branch.weight = branch.weight * (1 / chance);
    branches[waiting++] = branch;
  }
};

// The light that a translucent surface sends along a path by itself: from haze, glow, worn edges and glints.
DEVICE inline Vector scattered(Scene scene, Vector bounce, const Body& body, Hit hit, Detail seen, Path& path) {
  Vector point = path.ray.at(hit.distance), colour;
  if (dot(path.ray.way, hit.normal) > 0) {
    colour = path.weight * body.colour * (body.glow * smaller(hit.distance, 8));
    Vector absorbed = body.absorb * -hit.distance;
    path.weight = path.weight * Vector{expf(absorbed.x), expf(absorbed.y), expf(absorbed.z)};
  } else {
    float mottle = 0.7f + 0.3f * sinf(point.x * 1.9f + point.z) * sinf(point.y * 1.6f + point.z * 1.3f);
    float worn = seen.margin < body.wear_mm ? body.wear * mottle : 0;
    Vector lit = body.colour * diffuse(scene, bounce, point, seen.normal, false);
    Vector dull = (bounce * 2 + grey(dot(bounce, grey(1)) / 3)) * (body.wear_shade / 3);
    colour = path.weight * (dull * worn + lit * (body.haze * (1 - worn)));
    path.weight = path.weight * ((1 - worn) * (1 - body.haze));
  }
  float sparkle = sinf(point.x * 2.3f + point.z * 1.7f) * sinf(point.y * 2.1f + hit.normal.x * 7);
  float glint = body.glint * seen.edge * (0.1f + square(larger(sparkle, 0)));
  return colour + path.weight * (grey(0.15f) + body.colour) * glint;
}

// Takes a path on from where it meets a body.
DEVICE inline void cross(Scene scene, Vector bounce, int index, Hit hit, Path& path, Gathered& so_far, Random& random) {
  const Body& body = scene.bodies[index];
  Vector point = path.ray.at(hit.distance), way = path.ray.way;
  bool is_leaving = dot(way, hit.normal) > 0;
  Detail seen = detail(body, point, hit, random);
  Vector facing = is_leaving ? -hit.normal : hit.normal, bent = is_leaving ? -seen.normal : seen.normal;
  if (dot(way, bent) > -0.02f) bent = facing;
  float cosine = -dot(way, bent), ratio = is_leaving ? body.index : 1 / body.index;
  float refracted = 1 - square(ratio) * (1 - square(cosine));
  float grazing = 1 - (is_leaving ? sqrtf(larger(refracted, 0)) : cosine);
  float mirrored = smaller(1, 0.046f * body.gloss + 0.954f * fifth_power(grazing));
  Ray mirror = {point + facing * CLEARANCE_MM, way + bent * (2 * cosine)};
  if (!body.is_glass) {
    Vector albedo = body.colour * (hit.plane == INSIDE ? 0.5f : 1);
    if (body.dots > 0 && is_dotted(body, point, hit.plane)) albedo = grey(albedo.y > 0.25f ? 0.02f : 0.8f);
    mirrored *= smaller(1, body.gloss);
    so_far.colour += path.weight * albedo * diffuse(scene, bounce, point, bent, true) * (1 - mirrored);
    path = {mirror, path.weight * mirrored, path.within};
    return;
  }
  so_far.colour += scattered(scene, bounce, body, hit, seen, path);
  if (refracted <= 0) {
    path = {mirror, path.weight * body.trapped, path.within};
    return;
  }
  so_far.put_by({mirror, path.weight * mirrored, path.within}, random);
  Ray onward = {point - facing * CLEARANCE_MM, unit(way * ratio + bent * (ratio * cosine - sqrtf(refracted)))};
  path = {onward, path.weight * body.film * (1 - mirrored), is_leaving ? NONE : index};
}

// The light that comes back along a ray. `first` becomes the body that the ray meets first.
DEVICE inline Vector radiance(Scene scene, const Table& table, Ray ray, Random& random, int& first) {
  Vector bounce = table.albedo.at({70, 70, 0});
  Path path = {ray, grey(1), NONE};
  Gathered so_far;
  so_far.colour = grey(0), so_far.waiting = 0;
  for (int event = 0; event < MOST_EVENTS; event++) {
    ray = path.ray;
    Hit nearest = {ray.way.z < -1e-4f ? -ray.origin.z / ray.way.z : FAR, ray.way, 0};
    int met = NONE;
    for (int index = 0; index < scene.body_count; index++) {
      if (path.within == NONE ? misses(scene.bodies[index], ray) : index != path.within) continue;
      Hit hit = meet(scene.bodies[index], ray);
      if (hit.distance < nearest.distance) nearest = hit, met = index;
    }
    if (event == 0) first = met;
    if (met != NONE) {
      cross(scene, bounce, met, nearest, path, so_far, random);
    } else {
      Vector point = ray.at(nearest.distance);
      bool is_table = nearest.distance < FAR;
      so_far.colour += path.weight * (is_table ? table.at(point) : room(scene, ray.way));
      float mirrored = event == 0 && is_table ? table.polish * (0.04f + 0.96f * fifth_power(1 + ray.way.z)) : 0;
      path = {{{point.x, point.y, 0.01f}, {ray.way.x, ray.way.y, -ray.way.z}}, grey(mirrored), NONE};
    }
    if (brightest(path.weight) < 0.012f) {
      if (so_far.waiting == 0) break;
      path = so_far.branches[--so_far.waiting];
    }
  }
  return so_far.colour;
}
