// A PAM module that asks for the code in a file, and deletes the file, so that the code works once.
// The declarations are those of Linux-PAM, whose headers need not be installed.
#include <stdio.h>
#include <string.h>

enum { SUCCESS = 0, ECHO_OFF = 1, AUTH_ERROR = 7 };
int pam_prompt(void *handle, int style, char **response, const char *format, ...);

int pam_sm_authenticate(void *handle, int flags, int count, const char **arguments) {
  char *typed = NULL, expected[64] = "";
  if (pam_prompt(handle, ECHO_OFF, &typed, "Verification code: ") != SUCCESS) return AUTH_ERROR;
  FILE *file = fopen(arguments[0], "r");
  if (!file) return AUTH_ERROR;
  int isRight = fgets(expected, sizeof expected, file) && typed && strcmp(typed, expected) == 0;
  fclose(file);
  return isRight && remove(arguments[0]) == 0 ? SUCCESS : AUTH_ERROR;
}

int pam_sm_setcred(void *handle, int flags, int count, const char **arguments) { return SUCCESS; }
