// Assimp gives an FBX node that has a pre- or post-rotation a chain of parents, one for each step of its transform.
// Before version 6 it then puts the keys of the whole transform on the node itself, so that the steps count twice. The
// chain is therefore folded into such a node.
#include "simbake-assimp/handover.h"

#include <assimp/cimport.h>

#define STEP_MARK "_$AssimpFbx$_"

// The step's name, such as "PreRotation", or NULL if `link` is not of the node's chain.
static const char *step_of(const struct aiNode *link, const struct aiString *node) {
    bool is_step = link && link->mNumChildren == 1 && strncmp(link->mName.data, node->data, node->length) == 0 &&
                   strncmp(link->mName.data + node->length, STEP_MARK, strlen(STEP_MARK)) == 0;
    return is_step ? link->mName.data + node->length + strlen(STEP_MARK) : NULL;
}

static struct aiNode *last_link(const handover *h, const struct aiNodeAnim *motion) {
    uint32_t node = node_named(h, sb_str_of(motion->mNodeName.data));
    struct aiNode *parent = node == SB_NONE ? NULL : h->nodes.at[node]->mParent;
    return step_of(parent, &motion->mNodeName) ? parent : NULL;
}

// The keys end with the post-rotation, where FBX and the chain have its inverse.
static void invert_post_rotation(const handover *h, struct aiNodeAnim *motion) {
    const char *step;
    for (struct aiNode *link = last_link(h, motion); (step = step_of(link, &motion->mNodeName)); link = link->mParent) {
        if (strcmp(step, "PostRotation") != 0)
            continue;
        struct aiVector3D scale, position;
        struct aiQuaternion inverse;
        aiDecomposeMatrix(&link->mTransformation, &scale, &inverse, &position);
        for (unsigned k = 0; k < motion->mNumRotationKeys; k++) {
            aiQuaternionMultiply(&motion->mRotationKeys[k].mValue, &inverse);
            aiQuaternionMultiply(&motion->mRotationKeys[k].mValue, &inverse);
        }
    }
}

static void fold_chain(const handover *h, struct aiNodeAnim *motion) {
    struct aiNode *last = last_link(h, motion);
    for (struct aiNode *link = last; step_of(link, &motion->mNodeName); link = link->mParent) {
        aiMultiplyMatrix4(&link->mTransformation, &last->mChildren[0]->mTransformation);
        last->mChildren[0]->mTransformation = link->mTransformation;
        aiIdentityMatrix4(&link->mTransformation);
    }
}

static void each_motion(const handover *h, void (*mend)(const handover *, struct aiNodeAnim *)) {
    for (unsigned a = 0; a < h->scene->mNumAnimations; a++)
        for (unsigned c = 0; c < h->scene->mAnimations[a]->mNumChannels; c++)
            mend(h, h->scene->mAnimations[a]->mChannels[c]);
}

void mend_pivots(const handover *h) {
    each_motion(h, invert_post_rotation);
    each_motion(h, fold_chain);
}
