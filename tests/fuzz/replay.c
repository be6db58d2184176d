/* Runs a fuzz target on files, for compilers without libFuzzer. */
#include "target.h"
#include "json/file.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        struct json_file text;
        tv_status status = json_file_read(argv[i], &text);
        if (status == TV_OK)
            LLVMFuzzerTestOneInput((const uint8_t *)text.utf8, text.size);
        free(text.buffer);
        if (status != TV_OK)
            return 4;
    }
    return EXIT_SUCCESS;
}
