# plugin/ is a project of its own, built against an installed Weft.
foreach(example cartoon kmeans option_pricing poisson reaction_diffusion)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE weft::weft m)
endforeach()
