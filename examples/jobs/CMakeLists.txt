add_library(pten_job OBJECT job.cc)
target_link_libraries(pten_job PUBLIC pten_example_images)

add_custom_target(pten_jobs)
foreach(job classify detect masks resample warp)
  add_executable(pten_${job} ${job}.cc)
  target_link_libraries(pten_${job} PRIVATE pten_job pten_example_images)
  add_dependencies(pten_jobs pten_${job})
endforeach()
