// A test preloads this in place of the system's resolver. It logs each lookup, and every name has the address 127.0.0.1.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **result) {
  FILE *log = fopen(getenv("LOOKUP_LOG"), "a");
  if (!log) return EAI_NONAME;
  fprintf(log, "%d %s\n", getpid(), name);
  fclose(log);
  if (strstr(name, "missing")) return EAI_NONAME;
  if (strstr(name, "slow")) usleep(400000);
  if (strstr(name, "stalled")) sleep(600);
  __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
  return real("127.0.0.1", service, hints, result);
}
