// With JOINT_KERNEL, the kernels are plain functions, and JOINT_ENTRY at the end of the text is the only real
// one. It calls that function with the arguments of the launch that its block belongs to; see device/joint.h.
#ifdef JOINT_KERNEL

#pragma nv_diag_suppress 177 // the other kernels are unused

struct JointLayout {
    int first_word, row_words, starts[MOST_JOINT_LAUNCHES + 1];
};

__shared__ int joint_block, joint_blocks;

#undef KERNEL
#undef SIZED_KERNEL
#undef BLOCK_ID
#undef BLOCK_COUNT
#define KERNEL FUNCTION
#define SIZED_KERNEL(size, resident) FUNCTION
#define BLOCK_ID joint_block
#define BLOCK_COUNT joint_blocks

template <class Type> struct JointArgument {
    static_assert(alignof(Type) <= sizeof(int64), "a row is aligned to its words");
    FUNCTION Type at(const int64 *word) { return *(const Type *)word; }
};

// The compiler must know that it leads to global memory. With __cvta_global_to_generic, NVRTC 13 never ends.
template <class Type> struct JointArgument<Type *> {
    FUNCTION Type *at(const int64 *word) {
        Type *const pointer = (Type *)*word;
        __builtin_assume(__isGlobal(pointer));
        return pointer;
    }
};

// The first word of each argument in a row.
template <int... words> struct JointPlaces {};
template <class Places, int next, class... Rest> struct JointRow { typedef Places AllPlaces; };
template <int... words, int next, class Next, class... Rest>
struct JointRow<JointPlaces<words...>, next, Next, Rest...>
    : JointRow<JointPlaces<words..., next>, next + (sizeof(Next) + sizeof(int64) - 1) / sizeof(int64),
               Rest...> {};

template <class Kernel> struct JointCall;
template <class... Arguments>
struct JointCall<void(Arguments...)> : JointRow<JointPlaces<>, 0, Arguments...> {
    template <void (*kernel)(Arguments...), int... words>
    FUNCTION void run(const int64 *row, JointPlaces<words...>) {
        kernel(JointArgument<Arguments>::at(row + words)...);
    }
};

// All threads of a block call this. It gives the row of their launch.
FUNCTION const int64 *enter_launch(const int64 *rows, const JointLayout &layout) {
    int launch = 0;
    UNROLL for (int stride = MOST_JOINT_LAUNCHES / 2; stride > 0; stride /= 2) {
        launch += (int)blockIdx.x >= layout.starts[launch + stride] ? stride : 0;
    }
    if (LOCAL_ID == 0) {
        joint_block = (int)blockIdx.x - layout.starts[launch];
        joint_blocks = layout.starts[launch + 1] - layout.starts[launch];
    }
    SYNC_BLOCK();
    return rows + layout.first_word + launch * layout.row_words;
}

#define JOINT_ENTRY                                                                                          \
    extern "C" __global__ __launch_bounds__(JOINT_BLOCK) void run_jointly(                                   \
        const int64 *__restrict__ rows, const __grid_constant__ JointLayout layout) {                        \
        typedef JointCall<decltype(JOINT_KERNEL)> Call;                                                      \
        Call::run<JOINT_KERNEL>(enter_launch(rows, layout), Call::AllPlaces());                              \
    }

#endif
