// The two functions that Python calls. Each fills a batch of pictures, a pixel at a time.
#include "vectors.h"
#include "records.h"  // `records.py` writes this.
#include "bodies.h"
#include "lighting.h"
#include "paths.h"

constexpr int PIXEL_SAMPLES = 4;

#ifdef __CUDACC__
template <class Work>
__global__ void work_on_pixel(int width, int height, Work work) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height) work(blockIdx.z, column, row);
}

// Returns CUDA's error, or 0.
template <class Work>
int each_pixel(int pictures, int width, int height, Work work) {
  work_on_pixel<<<dim3((width + 7) / 8, (height + 7) / 8, pictures), dim3(8, 8)>>>(width, height, work);
  return cudaGetLastError();
}
#else
template <class Work>
int each_pixel(int pictures, int width, int height, Work work) {
#pragma omp parallel for schedule(dynamic, 8)
  for (int line = 0; line < pictures * height; line++)
    for (int column = 0; column < width; column++) work(line / height, column, line % height);
  return 0;
}
#endif

// The records of every picture, which has room for the same number of bodies and of lights as the others.
struct Batch {
  const Shot* shots;
  const Body* bodies;
  const Light* lights;
  int pictures, body_room, light_room;

  DEVICE Scene scene(int n) const {
    return {bodies + n * body_room, shots[n].body_count, lights + n * light_room, shots[n].light_count};
  }

  DEVICE Random random(int n, int column, int row) const { return {shots[n].seed + column * 7919u + row * 15485863u}; }
};

DEVICE inline void store(float* red, int cells, Vector colour) {
  red[0] = colour.x, red[cells] = colour.y, red[2 * cells] = colour.z;
}

// Fills (pictures, 3, side, side) with the light on a square of table about the origin.
extern "C" int illuminate(Batch batch, float* light, int side, float per_mm) {
  return each_pixel(batch.pictures, side, side, [=] DEVICE(int n, int column, int row) {
    Random random = batch.random(n, column, row);
    Vector point = Vector{column + 0.5f - side / 2.0f, row + 0.5f - side / 2.0f, 0} * (1 / per_mm);
    store(light + (3L * n * side + row) * side + column, side * side, illumination(batch.scene(n), point, random));
  });
}

// Fills (pictures, 4, height, width) with linear RGB, and the share of each pixel that shows an obstacle.
// Each `sharing` pictures in turn have one of the albedos.
extern "C" int trace(Batch batch, Texture albedos, int sharing, Texture lights, float* images, int width, int height) {
  return each_pixel(batch.pictures, width, height, [=] DEVICE(int n, int column, int row) {
    const Shot& shot = batch.shots[n];
    Scene scene = batch.scene(n);
    Random random = batch.random(n, row, column);
    Table table = {albedos, lights, shot.polish};
    table.albedo.texels += 3L * (n / sharing) * albedos.side * albedos.side;
    table.light.texels += 3L * n * lights.side * lights.side;

    Ray middle = {shot.eye, unit(mapped(shot.pixel_to_ray, {1.0f * column, 1.0f * row, 1}))};
    bool is_bare = shot.polish == 0;
    for (int k = 0; is_bare && k < scene.body_count; k++) is_bare = misses(scene.bodies[k], middle, 0.002f);
    if (is_bare) scene.body_count = 0;

    Vector total = grey(0), offset = {0.125f, 0.375f, 0};
    float hidden = 0;
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++, offset = {-offset.y, offset.x, 0}) {
      Ray ray = {shot.eye, unit(mapped(shot.pixel_to_ray, {column + offset.x, row + offset.y, 1}))};
      int first = NONE;
      Vector colour = radiance(scene, table, ray, random, first);
      total += {smaller(colour.x, 4), smaller(colour.y, 4), smaller(colour.z, 4)};
      hidden += first != NONE && scene.bodies[first].is_obstacle;
    }
    float* red = images + (4L * n * height + row) * width + column;
    store(red, width * height, total * (1.0f / PIXEL_SAMPLES));
    red[3 * width * height] = hidden / PIXEL_SAMPLES;
  });
}
