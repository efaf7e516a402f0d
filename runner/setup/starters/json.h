// Reads the well-formed JSON that vecrun sends, so the adapter needs no library for that.

#ifndef ADAPTER_JSON_H
#define ADAPTER_JSON_H

#include <stdbool.h>
#include <stdio.h>

// The first character of a value, or NULL where there is none. strtod() reads a number.
typedef const char *Json;

Json json_member(Json object, const char *name);
Json json_item(Json array, size_t index);
bool json_is(Json value, const char *text);

// A text as UTF-8, or the bytes of a text in base64. The result is NULL for any other value. It
// ends with a NUL, but may hold others, so use `size`. The caller frees it.
char *json_text(Json value, size_t *size);
unsigned char *json_bytes(Json value, size_t *size);

void json_print_text(FILE *out, const char *text, size_t size);

#endif
