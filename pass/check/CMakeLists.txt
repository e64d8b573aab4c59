target_sources(twincall_pass PRIVATE
  analysis.c arguments.c entries.c probes.c programs.c worker.c ../../runtime/worker/shapes.c)
