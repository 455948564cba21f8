swath_test(platform
  SOURCES cpu_quota_test.cpp cpu_test.cpp float_state_test.cpp thread_pool_test.cpp
  USES swath_platform)
