swath_layer(platform SOURCES cpu.cpp cpu_quota.cpp thread_pool.cpp USES swath_base Threads::Threads)
