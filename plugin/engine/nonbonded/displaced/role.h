// Two forces can share the pairs that none of a few displaced particles is in; see displaced.h.
#pragma once

typedef enum SharingRole { SHARING_NONE, SHARING_LENDS, SHARING_BORROWS } SharingRole;
