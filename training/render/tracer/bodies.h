// Where rays meet the solid things in a scene.

constexpr float FAR = 1e9f;
constexpr int BASE = 4;  // A pyramid's first four planes are its faces.
constexpr int INSIDE = -1;  // In place of a plane, for the walls of a hollow.

struct Ray {
  Vector origin, way;

  DEVICE Vector at(float distance) const { return origin + way * distance; }
};

// Where a line enters and leaves a convex solid, and through which planes.
struct Span {
  float near, far;
  int first, last;

  DEVICE bool holds(float distance) const { return near < distance && distance < far; }
};

struct Hit {
  float distance;
  Vector normal;  // Outward.
  int plane;
};

DEVICE inline Span clip(const Plane* planes, int count, Ray ray) {
  Span span = {-FAR, FAR, 0, 0};
  for (int k = 0; k < count; k++) {
    float speed = dot(planes[k].normal, ray.way) + 1e-12f;
    float distance = depth_in(planes[k], ray.origin) / speed;
    if (speed < 0 && distance > span.near) span.near = distance, span.first = k;
    if (speed >= 0 && distance < span.far) span.far = distance, span.last = k;
  }
  return span;
}

// Whether a ray stays clear of the ball about a body, even if it widens by `spread` for each millimetre it goes.
DEVICE inline bool misses(const Body& body, Ray ray, float spread = 0) {
  Vector offset = body.centre - ray.origin;
  float along = larger(dot(offset, ray.way), 0);
  return dot(offset, offset) - along * along > square(body.reach + spread * (along + body.reach));
}

DEVICE inline Hit meet_ellipsoid(const Body& body, Ray ray) {
  Ray local = {mapped(body.frame, ray.origin - body.centre), mapped(body.frame, ray.way)};
  // Measuring from the nearest approach keeps single precision enough.
  float pace = dot(local.way, local.way), middle = -dot(local.origin, local.way) / pace;
  float room = 1 - dot(local.at(middle), local.at(middle)), half = sqrtf(larger(room, 0) / pace);
  float distance = middle > half ? middle - half : middle + half;
  if (room <= 0 || distance <= 0) return {FAR, ray.way, 0};
  Vector on = local.at(distance);
  return {distance, unit(body.frame[0] * on.x + body.frame[1] * on.y + body.frame[2] * on.z), 0};
}

// A body's next surface along a ray.
DEVICE inline Hit meet(const Body& body, Ray ray) {
  if (body.plane_count == 0) return meet_ellipsoid(body, ray);
  Span outer = clip(body.planes, body.plane_count, ray), hollow = {FAR, FAR, 0, 0};
  if (outer.near >= outer.far || outer.far <= 0) return {FAR, ray.way, 0};
  if (body.is_hollow) hollow = clip(body.hollow, 4, ray);
  if (hollow.near >= hollow.far) hollow.near = hollow.far = FAR;
  if (outer.near > 0 && !hollow.holds(outer.near)) return {outer.near, body.planes[outer.first].normal, outer.first};
  outer.near = larger(outer.near, 0);
  if (outer.holds(hollow.near)) return {hollow.near, -body.hollow[hollow.first].normal, INSIDE};
  if (outer.holds(hollow.far)) return {hollow.far, -body.hollow[hollow.last].normal, INSIDE};
  return {hollow.holds(outer.far) ? FAR : outer.far, body.planes[outer.last].normal, outer.last};
}

struct Detail {
  Vector normal;  // As rounded edges, pips, ripples and frost bend it.
  float edge;  // How much of a rounded edge or a pip the point is on.
  float margin;  // How far it is from the nearest other plane.
};

DEVICE inline Detail detail(const Body& body, Vector point, Hit hit, Random& random) {
  Detail seen = {hit.normal, 0, FAR};
  if (body.frost > 0) {
    Vector scatter = {random.next() - 0.5f, random.next() - 0.5f, random.next() - 0.5f};
    seen.normal = unit(seen.normal + scatter * (3.5f * body.frost));
  }
  if (hit.plane == INSIDE || body.plane_count == 0) return seen;
  for (int k = 0; k < body.plane_count; k++) {
    float margin = k == hit.plane ? FAR : depth_in(body.planes[k], point);
    float closeness = larger(1 - margin / body.bevel, 0);
    seen.normal += body.planes[k].normal * closeness;
    seen.edge = larger(seen.edge, closeness), seen.margin = smaller(seen.margin, margin);
  }
  if (body.pips && hit.plane < BASE) {
    Plane side = body.planes[(hit.plane + 1) % 4];
    float up = (depth_in(body.planes[BASE], point) - 3) / 1.1f, along = (depth_in(side, point) - 1.8f) / 2.6f;
    float across = (along - floorf(along) - 0.5f) * 3.25f;
    if (0 < along && along < body.pips && square(across) + square(up) < 1) {
      seen.normal += (side.normal * across + body.planes[BASE].normal * up) * -0.7f;
      seen.edge = 0.5f;
    }
  }
  Vector wave = {sinf(point.y * 0.9f + point.z * 0.5f), sinf(point.z * 0.8f + point.x * 0.6f), 0};
  seen.normal = unit(seen.normal + wave * body.ripple);
  return seen;
}

// Whether a point on a die is in one of its dots.
DEVICE inline bool is_dotted(const Body& body, Vector point, int plane) {
  float distance = 0;
  int cell = plane;
  for (int axis = 0; axis < 3; axis++) {
    Vector way = body.planes[axis * axis].normal;  // Planes 0, 1 and 4 face three ways.
    if (fabsf(dot(way, body.planes[plane].normal)) > 0.5f) continue;
    float along = dot(way, point - body.centre) / body.dots;
    if (fabsf(along) > 1.5f) return false;
    distance += square(along - roundf(along));
    cell += (int)roundf(along);
  }
  return distance < 0.1f && cell % 2 == 0;
}
