add_subdirectory(cpu)
