/* The code of the two stb libraries, from Debian's libstb-dev. */
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>
