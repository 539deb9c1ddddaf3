# plugin/ is a project of its own, built against an installed Weft.
foreach(example kmeans option_pricing reaction_diffusion)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE weft::weft m)
endforeach()
