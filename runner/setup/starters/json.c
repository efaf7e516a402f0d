#include "json.h"
#include <stdlib.h>
#include <string.h>

// What follows a value and its separators: the next value, or a closing bracket.
static Json after(Json at) {
    int depth = 0;
    do {
        if (*at == '"') {
            for (at++; *at != '"'; at++) at += *at == '\\';
        }
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at++;
    } while (depth || !strchr(" ,:]}", *at));
    return at + strspn(at, " ,:");
}

Json json_member(Json object, const char *name) {
    if (!object || *object != '{') return NULL;
    for (Json key = object + 1; *key != '}'; key = after(after(key))) {
        if (json_is(key, name)) return after(key);
    }
    return NULL;
}

Json json_item(Json array, size_t index) {
    if (!array || *array != '[') return NULL;
    for (Json item = array + 1; *item != ']'; item = after(item)) {
        if (index-- == 0) return item;
    }
    return NULL;
}

bool json_is(Json value, const char *text) {
    size_t size;
    char *read = json_text(value, &size);
    bool is_equal = read && size == strlen(text) && memcmp(read, text, size) == 0;
    free(read);
    return is_equal;
}

static long code_unit(const char *hex) {
    return strtol((char[]){hex[0], hex[1], hex[2], hex[3], 0}, NULL, 16);
}

static char *put_utf8(char *to, long code) {
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)("\x00\xc0\xe0\xf0"[more] | code >> 6 * more);
    while (more--) *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

char *json_text(Json value, size_t *size) {
    static const char letters[] = "bfnrt\"\\/", meanings[] = "\b\f\n\r\t\"\\/";
    if (!value || *value != '"') return NULL;
    char *text = malloc((size_t)(after(value) - value)), *to = text;
    if (!text) abort();
    for (Json at = value + 1; *at != '"'; at++) {
        if (*at != '\\') {
            *to++ = *at;
        } else if (*++at != 'u') {
            *to++ = meanings[strchr(letters, *at) - letters];
        } else {
            long code = code_unit(at + 1);
            at += 4;
            bool is_pair = code >> 10 == 0x36 && !strncmp(at + 1, "\\u", 2) && code_unit(at + 3) >> 10 == 0x37;
            if (is_pair) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (code_unit(at + 3) & 0x3ff));
                at += 6;
            }
            to = put_utf8(to, code);
        }
    }
    *to = 0;
    *size = (size_t)(to - text);
    return text;
}

unsigned char *json_bytes(Json value, size_t *size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = json_text(value, size);
    if (!text) return NULL;
    size_t count = strspn(text, digits);
    unsigned bits = 0;
    *size = 0;
    for (size_t i = 0; i < count; i++) {
        bits = bits << 6 | (unsigned)(strchr(digits, text[i]) - digits);
        if (i % 4) text[(*size)++] = (char)(bits >> (6 - i % 4 * 2));
    }
    text[*size] = 0;
    return (unsigned char *)text;
}

void json_print_text(FILE *out, const char *text, size_t size) {
    fputc('"', out);
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)text[i];
        fprintf(out, c < ' ' || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
    }
    fputc('"', out);
}
