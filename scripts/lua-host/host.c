/* Usage: host SCRIPT COUNT
 * Calls the function that a Lua script returns with 1, 2, ... COUNT, each time through lua_pcall.
 * The stock interpreter runs a whole script inside one such call, which would be one comparison. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

static void run_job(lua_State *lua, long number) {
  lua_pushvalue(lua, -1);
  lua_pushinteger(lua, number);
  int status = lua_pcall(lua, 1, 1, 0);
  printf("%ld %s %s\n", number, status == LUA_OK ? "gives" : "raises", lua_tostring(lua, -1));
  lua_pop(lua, 1);
}

int main(int argc, char **argv) {
  long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
  if (count < 1) {
    fputs("usage: host SCRIPT COUNT\n", stderr);
    return 2;
  }
  lua_State *lua = luaL_newstate();
  if (!lua) {
    fputs("host: out of memory\n", stderr);
    return 2;
  }
  luaL_openlibs(lua);
  if (luaL_dofile(lua, argv[1])) {
    fprintf(stderr, "host: %s\n", lua_tostring(lua, -1));
    return 2;
  }
  for (long number = 1; number <= count; number++)
    run_job(lua, number);
  lua_close(lua);
  return 0;
}
