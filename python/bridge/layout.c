#include "layout.h"

#include <stdlib.h>

#define NAME_OF(id, name) name,
static const char *const node_names[NODE_KIND_COUNT] = {"", NODE_KINDS(NAME_OF)};
static const char *const field_names[FIELD_COUNT] = {FIELDS(NAME_OF)};
static const char *const helper_names[HELPER_COUNT] = {HELPERS(NAME_OF)};

static const char *const namespaces[] = {"ir.", "prim.", "tirx."};

static TVMFFIByteArray bytes_of(const char *text) {
    return (TVMFFIByteArray){text, strlen(text)};
}

static bool lacks(const char *what) {
    const char *parts[] = {"tircse does not support this TVM, which has no ", what};
    TVMFFIErrorSetRaisedFromCStrParts("RuntimeError", parts, 2);
    return false;
}

static node_kind kind_named(const char *key) {
    if (strcmp(key, "ir.TensorLoad") == 0) return NODE_LOAD;
    if (strcmp(key, "tirx.SizeVar") == 0) return NODE_VAR;
    for (size_t i = 0; i < sizeof namespaces / sizeof *namespaces; i++) {
        size_t length = strlen(namespaces[i]);
        if (strncmp(key, namespaces[i], length) != 0) continue;
        for (int kind = 1; kind < NODE_KIND_COUNT; kind++)
            if (strcmp(key + length, node_names[kind]) == 0) return (node_kind)kind;
    }
    return NODE_UNKNOWN;
}

static field field_named(const char *name) {
    if (strcmp(name, "source") == 0) return FIELD_BUFFER;
    if (strcmp(name, "loop_var") == 0) return FIELD_VAR;
    for (int f = 1; f < FIELD_COUNT; f++)
        if (strcmp(name, field_names[f]) == 0) return (field)f;
    return FIELD_NONE;
}

static void add_fields(node_layout *node, const TVMFFITypeInfo *info) {
    for (int32_t i = 0; i < info->num_fields; i++) {
        field f = field_named(info->fields[i].name.data);
        if (f == FIELD_NONE) continue;
        node->offsets[f] = (uint16_t)info->fields[i].offset;
        node->sizes[f] = (uint8_t)info->fields[i].size;
    }
}

/* Of a type and its subtype, the more general one describes both. */
static void add_type(layout *l, node_kind kind, const TVMFFITypeInfo *info) {
    node_layout *node = &l->nodes[kind];
    l->kinds[info->type_index] = (uint8_t)kind;
    if (node->info && node->info->type_depth < info->type_depth) return;
    node->info = info;
    for (int32_t depth = 0; depth < info->type_depth; depth++)
        add_fields(node, info->type_ancestors[depth]);
    add_fields(node, info);
}

static bool grow_kinds(layout *l, int32_t count) {
    if (count <= l->type_count) return true;
    uint8_t *kinds = realloc(l->kinds, (size_t)count);
    if (!kinds) {
        TVMFFIErrorSetRaisedFromCStr("MemoryError", "out of memory");
        return false;
    }
    memset(kinds + l->type_count, NODE_UNKNOWN, (size_t)(count - l->type_count));
    l->kinds = kinds;
    l->type_count = count;
    return true;
}

static bool add_if_known(layout *l, const char *key) {
    node_kind kind = kind_named(key);
    if (kind == NODE_UNKNOWN) return true;
    TVMFFIByteArray bytes = bytes_of(key);
    int32_t index;
    if (TVMFFITypeKeyToIndex(&bytes, &index) != 0 || !grow_kinds(l, index + 1)) return false;
    add_type(l, kind, TVMFFIGetTypeInfo(index));
    return true;
}

static bool find_function(const char *name, object **function) {
    TVMFFIByteArray bytes = bytes_of(name);
    return TVMFFIFunctionGetGlobal(&bytes, (void **)function) == 0 && (*function || lacks(name));
}

static bool find_types(layout *l) {
    object *list = NULL;
    TVMFFIAny keys = {0};
    bool found = find_function("ffi.GetRegisteredTypeKeys", &list) &&
                 TVMFFIFunctionCall(list, NULL, 0, &keys) == 0;
    for (size_t i = 0; found && i < length_of(object_in(&keys)); i++)
        found = add_if_known(l, text_in(&items_of(keys.v_obj)[i]));
    TVMFFIObjectDecRef(object_in(&keys));
    TVMFFIObjectDecRef(list);
    return found;
}

static bool is_optional(node_kind kind) {
    return (kind >= NODE_BIT_AND && kind <= NODE_SHR) || kind == NODE_RETURN ||
           kind == NODE_STRING_TYPE || kind == NODE_BUFFER || kind == NODE_BUFFER_TYPE;
}

bool layout_init(layout *l) {
    TVMFFIByteArray copier = bytes_of("__ffi_shallow_copy__");
    *l = (layout){.copiers = TVMFFIGetTypeAttrColumn(&copier)};
    if (!l->copiers) return lacks(copier.data);
    for (int i = 0; i < HELPER_COUNT; i++)
        if (!find_function(helper_names[i], &l->helpers[i])) return false;
    if (!find_types(l)) return false;
    for (int kind = 1; kind < NODE_KIND_COUNT; kind++)
        if (!l->nodes[kind].info && !is_optional((node_kind)kind)) return lacks(node_names[kind]);
    TVMFFIAny names = {0};
    if (TVMFFIFunctionCall(l->helpers[HELPER_OP_NAMES], NULL, 0, &names) != 0) return false;
    l->op_names = object_in(&names);
    return true;
}

void layout_free(layout *l) {
    TVMFFIObjectDecRef(l->op_names);
    for (int i = 0; i < HELPER_COUNT; i++) TVMFFIObjectDecRef(l->helpers[i]);
    free(l->kinds);
}
