/* Prints the length of its input. */
#include <stdio.h>

int main(void) {
  long length = 0;
  while (getchar() != EOF) length++;
  printf("%ld\n", length);
  return 0;
}
