#include "device/cache.h"

#include "base/memory.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// An entry is this header, the binary, and the whole key, so that names that collide can't mix programs up.
typedef struct EntryHeader {
    uint64_t binary_bytes;
    uint64_t checksum; // of the binary
} EntryHeader;

static const uint64_t HASH_START = 0xcbf29ce484222325;

// FNV-1a.
static uint64_t hash_more(uint64_t hash, const char *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ (unsigned char)data[i]) * 0x100000001b3;
    return hash;
}

static bool entry_path(CacheKey key, char path[PATH_MAX]) {
    static const struct {
        const char *variable, *suffix;
    } places[] = {{"FASTNB_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/fastnb"}, {"HOME", "/.cache/fastnb"}};
    const uint64_t hash =
        hash_more(hash_more(HASH_START, key.toolchain, strlen(key.toolchain)), key.text, strlen(key.text));
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *folder = getenv(places[i].variable);
        if (folder && *folder)
            return snprintf(path, PATH_MAX, "%s%s/%016" PRIx64 ".bin", folder, places[i].suffix, hash) <
                   PATH_MAX;
    }
    return false;
}

static bool file_continues_with(FILE *file, const char *text) {
    char chunk[4096];
    for (size_t left = strlen(text); left > 0;) {
        const size_t bytes = left < sizeof chunk ? left : sizeof chunk;
        if (fread(chunk, 1, bytes, file) != bytes || memcmp(chunk, text, bytes) != 0)
            return false;
        text += bytes;
        left -= bytes;
    }
    return true;
}

static Status read_entry(FILE *file, CacheKey key, DeviceBinary *binary) {
    EntryHeader header;
    struct stat about;
    if (fstat(fileno(file), &about) != 0 || fread(&header, sizeof header, 1, file) != 1 ||
        header.binary_bytes > (uint64_t)about.st_size)
        return STATUS_OK;
    const size_t bytes = header.binary_bytes;
    char *data = NULL;
    TRY(ALLOCATE(data, bytes));
    if (fread(data, 1, bytes, file) == bytes && hash_more(HASH_START, data, bytes) == header.checksum &&
        file_continues_with(file, key.toolchain) && file_continues_with(file, key.text) && fgetc(file) == EOF)
        *binary = (DeviceBinary){.data = data, .bytes = bytes};
    else
        free(data);
    return STATUS_OK;
}

Status cache_load(CacheKey key, DeviceBinary *binary) {
    *binary = (DeviceBinary){0};
    char path[PATH_MAX];
    FILE *file = entry_path(key, path) ? fopen(path, "rb") : NULL;
    if (!file)
        return STATUS_OK;
    const Status status = read_entry(file, key, binary);
    (void)fclose(file);
    return status;
}

static void make_parent_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

// Closes the descriptor.
static bool write_entry(int descriptor, CacheKey key, DeviceBinary binary) {
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        (void)close(descriptor);
        return false;
    }
    const EntryHeader header = {binary.bytes, hash_more(HASH_START, binary.data, binary.bytes)};
    const bool written = fwrite(&header, sizeof header, 1, file) == 1 &&
                         fwrite(binary.data, binary.bytes, 1, file) == 1 &&
                         fputs(key.toolchain, file) != EOF && fputs(key.text, file) != EOF;
    return fclose(file) == 0 && written;
}

void cache_store(CacheKey key, DeviceBinary binary) {
    char path[PATH_MAX], draft[PATH_MAX];
    if (!entry_path(key, path) || snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= PATH_MAX)
        return;
    make_parent_folders(path);
    const int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return;
    // The rename is atomic, so another process sees a whole entry or none.
    if (!write_entry(descriptor, key, binary) || rename(draft, path) != 0)
        (void)unlink(draft);
}
