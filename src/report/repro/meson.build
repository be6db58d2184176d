embedded_files += {
  'repro_agree_on_numbers_py': files('agree_on_numbers.py'),
  'repro_agree_on_tensors_py': files('agree_on_tensors.py'),
  'repro_comparison_py': files('comparison.py'),
  'repro_comparison_header_py': files('comparison_header.py'),
  'repro_export_module_py': files('export_module.py'),
  'repro_failure_header_py': files('failure_header.py'),
  'repro_failure_test_py': files('failure_test.py'),
  'repro_make_tensor_py': files('make_tensor.py'),
  'repro_run_backward_py': files('run_backward.py'),
  'repro_run_for_inputs_py': files('run_for_inputs.py'),
  'repro_run_for_strides_py': files('run_for_strides.py'),
  'repro_run_forward_py': files('run_forward.py'),
}
