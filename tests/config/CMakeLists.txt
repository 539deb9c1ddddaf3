include(../loader/Scripts.cmake)
weft_add_script_tests()
