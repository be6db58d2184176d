/* The least that any checker must do: read a file and parse it with cJSON. */
#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return EXIT_FAILURE;
    char *text = NULL;
    size_t capacity = 0;
    cJSON *parsed = getdelim(&text, &capacity, '\0', file) > 0 ? cJSON_Parse(text) : NULL;
    int status = parsed ? EXIT_SUCCESS : EXIT_FAILURE;
    cJSON_Delete(parsed);
    free(text);
    fclose(file);
    return status;
}
