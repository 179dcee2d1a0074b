// libxxhash as conda-forge builds it: without the functions that choose by processor.
#define XXH_STATIC_LINKING_ONLY
#define XXH_IMPLEMENTATION
#include <xxhash.h>
