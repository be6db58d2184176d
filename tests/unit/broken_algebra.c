/* Checks a dump with an algebra that takes a negative divisor for a positive one, and prints the
 * JSON. With a second argument, the check is audited. */
#include "solver/algebra/algebra.h"

#include <tv/check.h>

#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __real_prove_sign(struct algebra *algebra, poly_id p);
int __wrap_prove_sign(struct algebra *algebra, poly_id p);

int __wrap_prove_sign(struct algebra *algebra, poly_id p) {
    return abs(__real_prove_sign(algebra, p));
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int main(int argc, char **argv) {
    tv_graph *graph = argc > 1 ? tv_graph_read(argv[1]) : NULL;
    tv_result *result = tv_check(graph, &(tv_options){.timeout = 300, .audit = argc > 2});
    char *json = tv_result_json(result, NULL);
    fputs(json ? json : "", stdout);
    tv_string_free(json);
    tv_result_destroy(result);
    tv_graph_destroy(graph);
    return 0;
}
