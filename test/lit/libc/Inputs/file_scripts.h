/* Scripts for streams and descriptors. They keep to what libc.md does not call inconclusive. */
#include <sys/file.h>
#include <sys/uio.h>

static void write_stream(struct script *script, FILE *file) {
  char text[LONGEST_TEXT + 1];
  size_t size = make_text(script, text);
  switch (pick(script, 5)) {
  case 0:
    NOTE(fwrite(text, 1, size, file));
    break;
  case 1:
    NOTE(fwrite(text, 3, size / 3, file));
    break;
  case 2:
    NOTE(fputs(text, file));
    break;
  case 3:
    NOTE(fputc(ONE_OF(int, 'x', '\n', 0, 256 + 'y', EOF), file));
    break;
  default:
    NOTE(fprintf(file, "%s", text));
  }
}

static void read_stream(struct script *script, FILE *file) {
  char bytes[LONGEST_TEXT + 1];
  memset(bytes, '?', 16);
  long size = (long)make_text(script, bytes), length;
  char *line = NULL;
  size_t capacity = 0;
  int number = 0;
  switch (pick(script, 6)) {
  case 0:
    NOTE(fread(bytes, 1, (size_t)size, file));
    break;
  case 1:
    NOTE(fread(bytes, 3, (size_t)size / 3, file));
    break;
  case 2:
    NOTE(fgets(bytes, (int)size, file) != NULL);
    break;
  case 3:
    NOTE(getc(file));
    break;
  case 4:
    length = NOTE(getdelim(&line, &capacity, ONE_OF(int, '\n', ' ', 0xff), file));
    NOTE(hash(line, length < 0 ? 0 : length + 1));
    NOTE(capacity > (size_t)length + 1 || length < 0);
    free(line);
    break;
  default:
    NOTE(fscanf(file, ONE_OF(const char *, "%d", " %x ", "a%n", "%*[ab]%d", "%*3c", ""), &number));
    NOTE(number);
  }
  NOTE(hash(bytes, size));
}

/* C leaves the position open after ungetc at the start, and until what was pushed is read. */
static void push_back(struct script *script, FILE *file) {
  int byte = (int)NOTE(getc(file));
  if (byte == EOF)
    return;
  NOTE(ungetc(ONE_OF(int, byte, 'z', 256 + 'z', EOF), file));
  NOTE(ftell(file));
  if (pick(script, 2))
    NOTE(getc(file));
  else
    NOTE(fseek(file, 0, (int)pick(script, 3)));
}

static void move_stream(struct script *script, FILE *file) {
  fpos_t position;
  switch (pick(script, 4)) {
  case 0:
    NOTE((rewind(file), 0));
    break;
  case 1:
    NOTE(fgetpos(file, &position));
    NOTE(fseek(file, 0, SEEK_END));
    NOTE(fsetpos(file, &position));
    break;
  default:
    NOTE(fseek(file, (long)pick(script, 40) - 15, ONE_OF(int, SEEK_SET, SEEK_CUR, SEEK_END, 9)));
  }
}

static FILE *open_stream(struct script *script, const char *path, const char *mode) {
  errno = 0;
  if (pick(script, 4))
    return fopen(path, mode);
  int flags = ONE_OF(int, O_RDONLY, O_WRONLY, O_RDWR, O_RDWR | (*mode == 'a' ? O_APPEND : 0));
  int descriptor = open(path, flags | O_CREAT, 0600);
  NOTE(lseek(descriptor, pick(script, 4), SEEK_SET));
  FILE *file = fdopen(descriptor, mode);
  if (!file)
    close(descriptor);
  return file;
}

static void use_stream(struct script *script, FILE *file, const char *path, const char *mode) {
  struct stat status;
  bool reads_are_defined =
      *mode == 'r' || strchr(mode, '+') || (fcntl(fileno(file), F_GETFL) & O_ACCMODE) == O_WRONLY;
  int buffering = ONE_OF(int, -1, _IOFBF, _IOLBF, _IONBF, 7);
  if (buffering >= 0)
    NOTE(setvbuf(file, NULL, buffering, 0));
  NOTE(fcntl(fileno(file), F_GETFL));
  NOTE(fcntl(fileno(file), F_GETFD));
  for (unsigned steps = pick(script, 10); steps > 0; steps--) {
    switch (pick(script, 7)) {
    case 0:
    case 1:
      NOTE(fseek(file, 0, SEEK_CUR)); /* C requires it between reading and writing */
      write_stream(script, file);
      if (buffering != _IONBF && !(buffering == _IOLBF && NOTE(fputc('\n', file))))
        NOTE(fflush(file));
      NOTE(stat(path, &status) + status.st_size);
      break;
    case 2:
      NOTE(fseek(file, 0, SEEK_CUR));
      write_stream(script, file);
      write_stream(script, file);
      NOTE(ftell(file));
      NOTE(fseek(file, 0, SEEK_CUR));
      break;
    case 3:
      for (int i = 0; i < 2 && reads_are_defined; i++)
        read_stream(script, file);
      break;
    case 4:
      if (reads_are_defined)
        push_back(script, file);
      break;
    case 5:
      move_stream(script, file);
      break;
    default:
      clearerr(file);
    }
    NOTE(ftell(file) * 4 + !!feof(file) * 2 + !!ferror(file));
  }
}

static void streams(struct script *script) {
  for (int i = 0; i < 4; i++) {
    const char *path = ONE_OF(const char *, "a", "a", "b");
    const char *mode = ONE_OF(const char *, "r", "rb", "r+", "r+b", "w", "w+", "wb+", "a", "a+",
                              "ae", "wx", "w+x", "rw", "", "q");
    FILE *file = open_stream(script, path, mode);
    if (note(script, "fopen or fdopen", file != NULL)) {
      use_stream(script, file, path, mode);
      NOTE(fclose(file));
    }
  }
  note_file(script, "a");
  note_file(script, "b");
}

static void transfer(struct script *script, int descriptor) {
  char bytes[LONGEST_TEXT + 1];
  size_t size = make_text(script, bytes);
  off_t offset = (off_t)pick(script, 30) - 2;
  struct iovec parts[] = {{bytes, size / 2}, {bytes, 0}, {bytes, size}};
  switch (pick(script, 6)) {
  case 0:
    NOTE(write(descriptor, bytes, size));
    break;
  case 1:
    NOTE(pwrite(descriptor, bytes, size, offset));
    break;
  case 2:
    NOTE(writev(descriptor, parts, (int)pick(script, 5) - 1));
    break;
  case 3:
    NOTE(dprintf(descriptor, "%s.", bytes));
    break;
  case 4:
    NOTE(read(descriptor, bytes, size));
    break;
  default:
    NOTE(pread(descriptor, bytes, size, offset));
  }
  NOTE(hash(bytes, (long)size));
}

static void control(struct script *script, int descriptor, bool is_regular) {
  struct stat status = {0};
  struct flock lock = {.l_type = ONE_OF(short, F_RDLCK, F_WRLCK, F_UNLCK, 9),
                       .l_whence = ONE_OF(short, SEEK_SET, SEEK_SET, SEEK_END, 9),
                       .l_start = ONE_OF(int, 0, 5, -3),
                       .l_len = ONE_OF(int, 0, 5, -3)};
  switch (pick(script, is_regular ? 9 : 5)) {
  case 0:
    NOTE(fstat(descriptor, &status));
    NOTE(status.st_mode & S_IFMT);
    NOTE(is_regular ? status.st_size * 2 + (long)status.st_nlink : 0);
    break;
  case 1:
    NOTE(fcntl(descriptor, F_GETFL));
    NOTE(fcntl(descriptor, F_SETFD, pick(script, 2)));
    NOTE(fcntl(descriptor, F_GETFD));
    break;
  case 2:
    NOTE(fsync(descriptor));
    break;
  case 3:
    NOTE(isatty(descriptor));
    break;
  case 4:
    NOTE(fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) ^ O_NONBLOCK));
    NOTE(fcntl(descriptor, F_GETFL));
    break;
  case 5:
    NOTE(lseek(descriptor, (off_t)pick(script, 40) - 15,
               ONE_OF(int, SEEK_SET, SEEK_CUR, SEEK_END, 9)));
    break;
  case 6:
    NOTE(ftruncate(descriptor, (off_t)pick(script, 30) - 2));
    break;
  case 7:
    NOTE(flock(descriptor, ONE_OF(int, LOCK_SH, LOCK_EX, LOCK_UN, 0) | LOCK_NB));
    break;
  default:
    NOTE(fcntl(descriptor, ONE_OF(int, F_SETLK, F_GETLK), &lock));
    NOTE(lock.l_type);
  }
}

/* Two descriptors are open at once, often for one file. A shadow build does not follow positions
 * in devices and folders. */
static void descriptors(struct script *script) {
  int open_ones[2] = {-1, -1};
  bool is_regular[2] = {true, true};
  for (int step = 0; step < 40; step++) {
    unsigned i = pick(script, 2);
    if (!pick(script, open_ones[i] < 0 ? 2 : 8)) {
      NOTE(close(open_ones[i]));
#ifdef SHADOW
      const char *path = ONE_OF(const char *, "a", "a", "a", "b", "a", "a");
#else
      const char *path = ONE_OF(const char *, "a", "a", "a", "b", "/dev/null", ".");
#endif
      int flags = ONE_OF(int, O_RDONLY, O_WRONLY, O_RDWR, O_RDWR, O_RDWR, O_ACCMODE);
      flags |= ONE_OF(int, 0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_CREAT | O_TRUNC, O_TRUNC);
      flags |= ONE_OF(int, 0, 0, O_APPEND, O_CLOEXEC, O_NONBLOCK, O_NOFOLLOW, O_DSYNC);
      NOTE((open_ones[i] = open(path, flags, 0600)) >= 0);
      is_regular[i] = path[0] >= 'a';
    } else if (pick(script, 2)) {
      transfer(script, open_ones[i]);
    } else {
      control(script, open_ones[i], is_regular[i]);
    }
  }
  close(open_ones[0]);
  close(open_ones[1]);
  note_file(script, "a");
  note_file(script, "b");
}
