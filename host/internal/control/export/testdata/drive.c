/* Runs the model in tank.c over the rows on standard input, of which the first ROWS start it.
 *
 *   drive step ROWS      prints the outputs of a free run
 *   drive predict ROWS   prints the means and then the variances, and takes each row in
 *   drive rest 0         prints a free run from the steady state under the first inputs
 *   drive time ROWS      prints the nanoseconds of a step
 *   drive names 0        prints each column's name, and a zero
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TANK_DECLARATIONS_ONLY
#include "tank.c"

enum { COLUMNS = TANK_INPUTS + TANK_OUTPUTS, MOST = 100000, TIMED = 500000 };

static double rows[MOST * COLUMNS];

int main(int count, char **words) {
  int values = 0, first = count == 3 ? atoi(words[2]) : 0;
  double y[2 * TANK_OUTPUTS];
  tank_state state;
  while (values < MOST * COLUMNS && scanf("%lf", rows + values) == 1) values++;
  int last = values / COLUMNS, predicts = !strcmp(words[1], "predict");
  if (!strcmp(words[1], "names")) {
    for (int j = 0; j < COLUMNS; j++) printf("%s%c", tank_names[j], 0);
    return 0;
  }
  if (!(strcmp(words[1], "rest") ? tank_start(&state, rows, first) : tank_rest(&state, rows, NULL))) {
    puts("no start");
    return 1;
  }
  if (!strcmp(words[1], "time")) {
    clock_t began = clock();
    for (int t = 0; t < TIMED; t++) tank_step(&state, rows + t % last * COLUMNS, y);
    printf("%g\n", 1e9 * (clock() - began) / CLOCKS_PER_SEC / TIMED);
    return 0;
  }
  for (const double *row = rows + first * COLUMNS; row < rows + last * COLUMNS; row += COLUMNS) {
    if (predicts) {
      tank_predict(&state, row, y, y + TANK_OUTPUTS);
      tank_observe(&state, row, row + TANK_INPUTS);
    } else {
      tank_step(&state, row, y);
    }
    for (int o = 0; o < (1 + predicts) * TANK_OUTPUTS; o++) printf("%.17g ", y[o]);
  }
  return 0;
}
