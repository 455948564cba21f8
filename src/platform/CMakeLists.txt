swath_layer(platform SOURCES cpu.cpp thread_pool.cpp USES swath_base Threads::Threads)
