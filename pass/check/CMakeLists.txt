target_sources(twincall_pass PRIVATE
  analysis.c callbacks.c constants.c declarations.c entries.c harness.c initialisers.c kinds.c
  lengths.c names.c plan.c probes.c programs.c roles.c tuning.c uses.c worker.c)
