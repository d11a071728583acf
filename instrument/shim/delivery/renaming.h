/* Each private layer is a file system of its own, and cannot rename a folder that was there before.
 * So the kernel refuses some calls of `rename` that would work in the real folders. These stand-ins
 * then move the files by copying. */
#ifndef IJON_SHIM_DELIVERY_RENAMING_H
#define IJON_SHIM_DELIVERY_RENAMING_H

#pragma GCC visibility push(hidden)

/* Before any constructor runs. */
void ijon_prepare_renaming(void);

#pragma GCC visibility pop

#endif
