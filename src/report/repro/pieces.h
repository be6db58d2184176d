/* The fixed parts of a reproducer: the text of each Python file in this folder. */
#ifndef TV_REPORT_REPRO_PIECES_H
#define TV_REPORT_REPRO_PIECES_H

extern const char repro_agree_on_numbers_py[];
extern const char repro_agree_on_tensors_py[];
extern const char repro_comparison_py[];
extern const char repro_comparison_header_py[];
extern const char repro_export_module_py[];
extern const char repro_failure_header_py[];
extern const char repro_failure_test_py[];
extern const char repro_make_tensor_py[];
extern const char repro_run_backward_py[];
extern const char repro_run_for_inputs_py[];
extern const char repro_run_for_strides_py[];
extern const char repro_run_forward_py[];

#endif
