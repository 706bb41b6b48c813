// Three numbers, for places, directions and colours alike; and random numbers.
#include <math.h>

#ifdef __CUDACC__
#define DEVICE __device__
#else
#define DEVICE
#endif

struct Vector {
  float x, y, z;
};

// A convex solid lies where `dot(normal, point) <= offset` for all of its planes.
struct Plane {
  Vector normal;
  float offset;
};

DEVICE inline Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
DEVICE inline Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
DEVICE inline Vector operator*(Vector a, Vector b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
DEVICE inline Vector operator*(Vector a, float t) { return {a.x * t, a.y * t, a.z * t}; }
DEVICE inline Vector operator-(Vector a) { return a * -1.0f; }
DEVICE inline void operator+=(Vector& a, Vector b) { a = a + b; }

DEVICE inline float smaller(float a, float b) { return a < b ? a : b; }
DEVICE inline float larger(float a, float b) { return a > b ? a : b; }
DEVICE inline float square(float a) { return a * a; }
DEVICE inline float fifth_power(float a) { return a * square(square(a)); }
DEVICE inline float brightest(Vector a) { return larger(a.x, larger(a.y, a.z)); }
DEVICE inline Vector grey(float shade) { return {shade, shade, shade}; }
DEVICE inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
DEVICE inline Vector unit(Vector a) { return a * (1 / sqrtf(dot(a, a) + 1e-18f)); }
DEVICE inline Vector mapped(const Vector* row, Vector a) { return {dot(row[0], a), dot(row[1], a), dot(row[2], a)}; }
DEVICE inline float depth_in(Plane plane, Vector point) { return plane.offset - dot(plane.normal, point); }

// A counter whose bits are stirred, so that neighbouring pixels draw unrelated numbers from 0 to 1.
struct Random {
  unsigned count;

  DEVICE float next() {
    unsigned bits = count += 0x9E3779B9u;
    for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 16) * 0x45D9F3Bu;
    return ((bits ^ bits >> 16) >> 8) / 16777216.0f;
  }
};
